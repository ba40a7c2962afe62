//! English word lists.

pub const GRAMMAR: &str = "a an the this that these those there here theres heres thats it its itself he him his she her \
    hers hes shes they them their theyre theyve i im ive id ill me my we us our weve you your youre youve youll youd \
    am is are was were be been being do does did done have has had having will would shall should can could may might \
    must of in on at to for from by with within into onto about as than then so and or but if because while when where \
    which who whom whose what whats how why also too very just quite really actually indeed still yet however though \
    although such some any each both either other another own same up out off over through during per via around \
    between among upon since until well now currently thus therefore additionally furthermore moreover overall s t d \
    ll re ve etc e get gets got like";

/// Courtesy, and words about the conversation or the sources rather than the world.
pub const CHAT: &str = "hello hi hey thanks thank please sorry welcome yes yeah yep ok okay oh ah wow sure certainly \
    absolutely course glad happy help helps helpful hope assist let lets know question questions ask asking answer \
    anything else further feel free need great good nice day bye goodbye cheers luck problem according based document \
    documents source sources evidence context passage text provided says say said states stated mentions mentioned \
    shows show indicates notes note summary information details result results found find following see looks \
    cool awesome interesting amazing wonderful agree exactly definitely correct approximately roughly nearly almost called known named means";

pub const NEGATIONS: &str = "no not never none neither nor cannot cant dont doesnt didnt isnt arent wasnt werent wont \
    wouldnt couldnt shouldnt hasnt havent hadnt nothing nobody doesn didn isn aren wasn weren";

/// A source sentence with one of these does not vouch for a cure.
pub const RESERVATIONS: &str =
    "may might myth false falsely unproven debunked hoax claim claims claimed believe whether";

/// A full stop after one of these does not end the sentence.
pub const ABBREVIATIONS: &str = "mr mrs ms dr prof st jr sr vs inc corp co ltd sec art stat supp ct cir civ cal app \
    approx fig vol al mt";

pub const MEDICINES: &str = "acetaminophen paracetamol tylenol ibuprofen advil motrin aspirin naproxen aleve diclofenac \
    codeine morphine fentanyl tramadol methadone insulin metformin warfarin heparin digoxin lithium melatonin \
    levothyroxine prednisone prednisolone dexamethasone gabapentin pregabalin sertraline zoloft prozac citalopram \
    escitalopram bupropion xanax valium zolpidem ambien adderall ritalin ketamine benadryl diphenhydramine cetirizine \
    loratadine epinephrine adrenaline naloxone albuterol salbutamol ivermectin hydroxychloroquine methotrexate \
    furosemide ozempic viagra sildenafil colchicine quetiapine nyquil calpol";

/// Endings that international drug names give to a family.
pub const MEDICINE_ENDINGS: [&str; 20] = [
    "cillin", "mycin", "cycline", "floxacin", "azole", "statin", "sartan", "opril", "olol", "dipine", "azepam",
    "zolam", "oxetine", "codone", "glutide", "xaban", "umab", "tinib", "ovir", "triptan",
];

pub const CONDITIONS: &str = "cancer cancers tumor tumors tumour tumours leukemia leukaemia diabetes autism covid \
    coronavirus hiv aids herpes hepatitis alzheimers dementia parkinsons depression anxiety adhd schizophrenia epilepsy \
    asthma arthritis eczema psoriasis acne hypertension infection infections disease diseases illness illnesses flu \
    influenza colds pneumonia malaria measles tuberculosis migraine migraines insomnia infertility lupus sclerosis \
    ulcer ulcers obesity strep";

pub const COUNTS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen";
pub const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth";
pub const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
pub const MONTHS: &str = "january|jan february|feb march april|apr may june july august|aug september|sep|sept october|oct \
    november|nov december|dec";
